find_program(BASH bash)
if(BASH)
  add_test(NAME installed
           COMMAND ${BASH} ${CMAKE_CURRENT_SOURCE_DIR}/installed.bash ${CMAKE_COMMAND}
                   ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/prefix)
endif()
