option(JAGAS_FUZZ "Build the libFuzzer harness (needs clang)" OFF)

if(JAGAS_FUZZ)
  # Runaway expansion is stopped sooner, or it would take most of the fuzzer's time. The tests of
  # the limits do not pass in such a build.
  target_compile_definitions(jagas_core PUBLIC BASE_ALLOWANCE=100000 MAX_SECTION_BYTES=0x10000)
  target_compile_options(jagas_core PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_source fuzz_source.c ../support/identity.c)
  target_link_options(fuzz_source PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_source OBJECT fuzz_source.c) # so that it keeps compiling
endif()
target_link_libraries(fuzz_source PRIVATE test_support)
