find_library(CMOCKA_LIBRARY cmocka)
find_path(CMOCKA_INCLUDE_DIR cmocka.h)
if(NOT CMOCKA_LIBRARY OR NOT CMOCKA_INCLUDE_DIR)
  message(STATUS "cmocka not found: the tests are not built")
  return()
endif()

file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${SUPPORT_SOURCES})
target_link_libraries(test_support PUBLIC jagas_core ${CMOCKA_LIBRARY})
target_include_directories(test_support PUBLIC . ${CMOCKA_INCLUDE_DIR})
target_compile_options(test_support PUBLIC ${JAGAS_WARNINGS})
target_compile_definitions(test_support PUBLIC
                           _XOPEN_SOURCE=700 PROJECT_DIR="${PROJECT_SOURCE_DIR}")

# Each unit/test_*.c is one cmocka program.
file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS UNIT_TESTS)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Any other kind of test has a folder that describes itself.
file(GLOB SUITES CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS SUITES)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
