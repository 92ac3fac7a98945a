c_compiler_version: ["15"]
cxx_compiler_version: ["15"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]   # the glibc of RHEL 8, which many clusters run
