# The scanner and the parser. A source archive brings them ready-made in grammar/generated, so that
# it builds without flex and bison.
set(grammar_output ${PROJECT_BINARY_DIR}/generated)
set(grammar_files ${grammar_output}/scanner.c ${grammar_output}/parser.c ${grammar_output}/parser.h)

if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/generated/parser.c)
  foreach(name scanner.c parser.c parser.h)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/generated/${name} ${grammar_output}/${name} COPYONLY)
  endforeach()
else()
  find_package(FLEX 2.6 REQUIRED)
  find_package(BISON 3.0 REQUIRED)
  add_custom_command(
    OUTPUT ${grammar_output}/scanner.c
    COMMAND ${FLEX_EXECUTABLE} --noline -o scanner.c ${CMAKE_CURRENT_LIST_DIR}/scanner.l
    DEPENDS ${CMAKE_CURRENT_LIST_DIR}/scanner.l
    WORKING_DIRECTORY ${grammar_output})
  add_custom_command(
    OUTPUT ${grammar_output}/parser.c ${grammar_output}/parser.h
    COMMAND ${BISON_EXECUTABLE} --no-lines --defines=parser.h -o parser.c
            ${CMAKE_CURRENT_LIST_DIR}/parser.y
    DEPENDS ${CMAKE_CURRENT_LIST_DIR}/parser.y
    WORKING_DIRECTORY ${grammar_output})
endif()

target_sources(jagas_core PRIVATE ${grammar_files})
if(NOT MSVC)
  # The skeletons of flex and bison mix signed and unsigned sizes.
  set_source_files_properties(${grammar_output}/scanner.c ${grammar_output}/parser.c PROPERTIES
    COMPILE_OPTIONS "-Wno-conversion;-Wno-sign-conversion;-Wno-sign-compare;-Wno-unused")
endif()
