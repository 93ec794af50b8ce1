# A benchmark, not a test: see the head of its source.
add_executable(bench_assemble bench_assemble.c)
target_link_libraries(bench_assemble PRIVATE test_support)
target_compile_definitions(bench_assemble PRIVATE _DEFAULT_SOURCE _DARWIN_C_SOURCE) # wait4
