# ArSL2018: grey frames of the 32 signs of the Arabic alphabet. Mendeley Data y7pckrw6z2, version 1.
credit: Latif, Mohammad, Alghazo, AlKhalaf and AlKhalaf, Data in Brief 23 (2019)
licence: CC BY 4.0
note: The pictures are frames of video bursts, so a random split tests on near-copies of training pictures.

# The listing gives the archive's address and SHA-256.
url: https://data.mendeley.com/public-api/datasets/y7pckrw6z2/files?folder_id=root&version=1
listed_file: ArASL_Database_54K_Final.zip

# docs/datasets.md explains ta and taa, and the doubt about ya and yaa.
classes:
  ain: {pictures: 2114, letter: "ع"}
  al: {pictures: 1343, letter: "ال"}
  aleff: {pictures: 1672, letter: "أ"}
  bb: {pictures: 1791, letter: "ب"}
  dal: {pictures: 1634, letter: "د"}
  dha: {pictures: 1723, letter: "ظ"}
  dhad: {pictures: 1670, letter: "ض"}
  fa: {pictures: 1955, letter: "ف"}
  gaaf: {pictures: 1705, letter: "ق"}
  ghain: {pictures: 1977, letter: "غ"}
  ha: {pictures: 1592, letter: "ه"}
  haa: {pictures: 1526, letter: "ح"}
  jeem: {pictures: 1552, letter: "ج"}
  kaaf: {pictures: 1774, letter: "ك"}
  khaa: {pictures: 1607, letter: "خ"}
  la: {pictures: 1746, letter: "لا"}
  laam: {pictures: 1832, letter: "ل"}
  meem: {pictures: 1765, letter: "م"}
  nun: {pictures: 1819, letter: "ن"}
  ra: {pictures: 1659, letter: "ر"}
  saad: {pictures: 1895, letter: "ص"}
  seen: {pictures: 1638, letter: "س"}
  sheen: {pictures: 1507, letter: "ش"}
  ta: {pictures: 1816, letter: "ط"}
  taa: {pictures: 1838, letter: "ت"}
  thaa: {pictures: 1766, letter: "ث"}
  thal: {pictures: 1582, letter: "ذ"}
  toot: {pictures: 1791, letter: "ة"}
  waw: {pictures: 1371, letter: "و"}
  ya: {pictures: 1722, letter: "ي"}
  yaa: {pictures: 1293, letter: "ئ"}
  zay: {pictures: 1374, letter: "ز"}
