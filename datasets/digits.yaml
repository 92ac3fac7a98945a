# Sign Language Digits: colour photos of about 218 people, who each sign 0 to 9 in turn.
credit: Arda Mavi and the students of Ankara Ayrancı Anadolu High School
licence: Apache-2.0

url: https://github.com/ardamavi/Sign-Language-Digits-Dataset/archive/4b09433ef9d5c60602e8805bb54b8aa2428527f8.zip
sha256: b002e3b3819b5ec270d3d424ef8c7d9b66372cb6b8f92fbfe3a258abb3b3ccb0

classes:
  "0": {pictures: 205, letter: "٠"}
  "1": {pictures: 206, letter: "١"}
  "2": {pictures: 206, letter: "٢"}
  "3": {pictures: 206, letter: "٣"}
  "4": {pictures: 207, letter: "٤"}
  "5": {pictures: 207, letter: "٥"}
  "6": {pictures: 207, letter: "٦"}
  "7": {pictures: 206, letter: "٧"}
  "8": {pictures: 208, letter: "٨"}
  "9": {pictures: 204, letter: "٩"}
