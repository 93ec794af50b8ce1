# Drives the pages of --html in a headless browser, through pipes that Windows lacks.
if(WIN32)
  return()
endif()
add_executable(test_page test_page.c browser.c)
target_link_libraries(test_page PRIVATE test_support)
add_test(NAME test_page COMMAND test_page)
set_tests_properties(test_page PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
