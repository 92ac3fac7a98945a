# The conda package, for CPUs: rattler-build build --recipe conda --channel conda-forge --output-dir DIR
package:
  name: arsl
  version: 0.1.0

source:
  path: ..

build:
  number: 0
  script:
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2
      -DBUILD_TESTING=OFF -DARSL_WARNINGS_AS_ERRORS=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake 4.*
    - ninja 1.*
    - pkg-config 0.29.*
  # The libraries of environment.yml, less those of the tests.
  host:
    - libtorch 2.10.* cpu*
    - libopencv 4.13.* headless*
    - onednn 3.13.* omp*
    - libhwy 1.4.*
    - eigen 5.0.*
    - cli11 2.7.*
    - yaml-cpp 0.8.*
    - fmt 12.1.*
    - nlohmann_json 3.12.*
    - inja 3.5.*
    - libcurl 8.*
    - openssl 3.*
    - libarchive 3.8.*
    - highfive 3.3.*
    - hdf5
    - xxhash 0.8.*
    - libutf8proc 2.11.*
    - libjpeg-turbo 3.*
    - libheif 1.*
    - pango 1.*
    - cairo
    - glib 2.*
    - zlib 1.*
    - expat 2.*
    - xorg-xorgproto   # named by the pkg-config files that Pango's leads to
    - reproc-cpp 14.*
    - libprotobuf 6.*
    - ffmpeg 8.*
  # The other libraries add themselves, by their run exports.
  run:
    - libtorch * cpu*
    - libopencv * headless*
    - onednn * omp*
    - font-ttf-dejavu-sans-mono

tests:
  - script:
      - arsl doctor
      - arsl run quickstart weights=random sweep= limit.classes=3 train.epochs=2

about:
  summary: A toolkit for research on Arabic Sign Language recognition
  license: Apache-2.0
  license_file: LICENSE
