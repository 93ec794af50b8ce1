# The examples against plain C versions of their jobs, and the table of their costs.
add_library(example_cases STATIC cases.c job.c arithmetic.c blitter.c pixels.c zones.c bsp.c mixer.c)
target_link_libraries(example_cases PUBLIC test_support)

add_executable(test_examples test_examples.c)
target_link_libraries(test_examples PRIVATE example_cases)
add_test(NAME test_examples COMMAND test_examples)

add_executable(measure_examples measure.c)
target_link_libraries(measure_examples PRIVATE example_cases)
add_custom_target(examples-table COMMAND measure_examples
                  COMMENT "Rewriting the table in examples/README.md, and examples/optimized")

add_test(NAME example_project
         COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/project.sh $<TARGET_FILE:jagas>
                 ${PROJECT_SOURCE_DIR}/examples/project ${CMAKE_CURRENT_BINARY_DIR}/project)
