# ArSL21L: colour photos of the 32 signs of the Arabic alphabet, with YOLO boxes. Mendeley Data f63xhm286w, version 1.
credit: Batnasan, Gochoo, Otgonbold, Alnajjar and Shih, EDUCON 2022
licence: CC BY 4.0
note: ArSL21L has no test set, so its own split tests on val.txt and validates on some signers of train.txt.

# The listing gives the archive's address and SHA-256.
url: https://data.mendeley.com/public-api/datasets/f63xhm286w/files?folder_id=root&version=1
listed_file: data.zip

boxes: true
# 11_16_M_taa_6.jpg reads signer, age, sex, letter and take.
signer_pattern: '^(\d+)_\d+_[A-Za-z]+_[A-Za-z]+_'

# In the order of their numbers in the label files. ta and taa, and ya and yaa, are the other way round from ArSL2018's.
classes:
  ain: {letter: "ع"}
  al: {letter: "ال"}
  aleff: {letter: "أ"}
  bb: {letter: "ب"}
  dal: {letter: "د"}
  dha: {letter: "ظ"}
  dhad: {letter: "ض"}
  fa: {letter: "ف"}
  gaaf: {letter: "ق"}
  ghain: {letter: "غ"}
  ha: {letter: "ه"}
  haa: {letter: "ح"}
  jeem: {letter: "ج"}
  kaaf: {letter: "ك"}
  khaa: {letter: "خ"}
  la: {letter: "لا"}
  laam: {letter: "ل"}
  meem: {letter: "م"}
  nun: {letter: "ن"}
  ra: {letter: "ر"}
  saad: {letter: "ص"}
  seen: {letter: "س"}
  sheen: {letter: "ش"}
  ta: {letter: "ت"}
  taa: {letter: "ط"}
  thaa: {letter: "ث"}
  thal: {letter: "ذ"}
  toot: {letter: "ة"}
  waw: {letter: "و"}
  ya: {letter: "ئ"}
  yaa: {letter: "ي"}
  zay: {letter: "ز"}
