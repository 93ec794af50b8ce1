# Fails for each name that the product has and the manual lacks; diagnostics are described by
# --explain instead. JAGAS is the program, and ROOT the source tree.
cmake_minimum_required(VERSION 3.16)

# Semicolons and brackets would split or join CMake's lists.
function(read_files result)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" EXCEPT "")
  list(TRANSFORM _UNPARSED_ARGUMENTS PREPEND ${ROOT}/)
  file(GLOB_RECURSE paths RELATIVE ${ROOT} ${_UNPARSED_ARGUMENTS})
  if(_EXCEPT)
    list(FILTER paths EXCLUDE REGEX ${_EXCEPT})
  endif()
  foreach(path IN LISTS paths)
    file(READ ${ROOT}/${path} text)
    string(APPEND all "${text}")
  endforeach()
  string(REPLACE ";" "@" all "${all}")
  string(REGEX REPLACE "[][]" "" all "${all}")
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

# The lines that head the entries of a page's lists, between two of its headings.
function(read_entries result page from to)
  read_files(text man/${page})
  string(REGEX MATCH "\n\\.S[hs] ${from}\n.*\n\\.S[hs] ${to}\n" text "${text}")
  string(REGEX MATCHALL "\n\\.It [^\n]*" entries "${text}")
  set(${result} "${entries}" PARENT_SCOPE)
endfunction()

# Each name that `pattern` captures last in `text` must be a word of `manual`, after `prefix`.
# `sample` is a name known to exist: it shows that the pattern still fits the code.
function(require kind text pattern sample manual prefix)
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  foreach(match IN LISTS matches)
    string(REGEX MATCH "${pattern}" match "${match}")
    list(APPEND names ${CMAKE_MATCH_${CMAKE_MATCH_COUNT}})
  endforeach()
  if(NOT sample IN_LIST names)
    message(SEND_ERROR "the search for each ${kind} misses ${sample}")
  endif()
  list(REMOVE_DUPLICATES names)
  list(REMOVE_ITEM names none)
  foreach(name IN LISTS names)
    if(NOT "${manual}\n" MATCHES " ${prefix}${name}[ ;\n]")
      message(SEND_ERROR "the manual lacks the ${kind} ${name}")
    endif()
  endforeach()
endfunction()

read_entries(command jagas.1 DESCRIPTION JSON)
read_entries(hints jagas.5 HINTS "RULE FILES")
read_entries(stalls jagas.7 "Stall causes" HAZARDS)
read_entries(findings jagas.7 HAZARDS "THE OPTIMIZER")
read_entries(holds jagas.7 "What is left alone" "SEE ALSO")
read_files(json man/jagas.1)
string(REGEX MATCH "\n\\.Sh JSON\n.*\n\\.Sh ENVIRONMENT\n" json "${json}")
string(REGEX MATCHALL "\n\\.[^\n]*Cm [^\n]*" json "${json}")

read_files(code src/*.c EXCEPT /lsp/)
# The data inside the page of --html is its own affair.
read_files(reports src/*.c EXCEPT "/(html|lsp)/")
read_files(tables rules/*.def rules/*.rules)
execute_process(COMMAND ${JAGAS} --explain list OUTPUT_VARIABLE explained)

set(name "([a-z0-9_-]+)")
string(REGEX MATCH "int parse_short\\([^\n]*\n(([^}\n][^\n]*)?\n)*" short "${code}")
string(REPLACE "case 'p':" "" short "${short}") # it is there to be refused
string(REGEX REPLACE "Fl ([fmr])" "Fl \\1 " letters "${command}")

require("short option" "${short}" "case '([a-z0-9])':" u "${letters}" "")
string(REGEX REPLACE "\",[ \n]+(NULL|\"=)" "\" OPTION" options "${code}")
require("option" "${options}" "{\"${name}\" OPTION" max-size "${command}" -)
require("row in rules/diagnostics.def for" "${code}"
        "(report_(error|fatal|warning|note|a[st])|diag_report)\\([^@\"]*\"${name}\","
        undefined-symbol "${explained}" "")
require("JSON field" "${reports}" "(json_[a-z_]+|JSON_EACH)\\([^@\",]*, \"${name}\"" registers "${json}" "")
read_files(hint_table src/asm/hints.c)
require("hint" "${hint_table}" " = {\"${name}\", " noalias "${hints}" "")
require("stall cause" "${tables}" "\nSTALL\\([A-Z0-9_]+, \"${name}\"" write-port "${stalls}" "")
require("hazard" "${tables}" "\nhazard +${name}" waw-pending "${findings}" "")
require("advice" "${tables}" "\nFINDING\\([A-Z0-9_]+, \"${name}\"" budget "${findings}" "")
require("hold" "${tables}" "\nHOLD\\([A-Z0-9_]+, \"${name}\"" unproven "${holds}" "")

file(GLOB folders RELATIVE ${ROOT} ${ROOT}/src/*)
list(REMOVE_ITEM folders src/main.c)
file(READ ${ROOT}/README.md readme)
string(REGEX REPLACE "[`/]" " " readme "${readme}")
require("folder" "${folders}" "src/${name}" asm "${readme}" "src ")

# Each dialect's directives stand in its own part of jagas(5).
function(require_directives dialect from to prefix)
  read_files(table rules/${dialect}.def)
  read_files(page man/jagas.5)
  string(REGEX MATCH "\n\\.Sh ${from}\n.*\n\\.Sh ${to}\n" part "${page}")
  string(REGEX MATCHALL "\n\\.[^\n]*Ic [^\n]*" lines "${part}")
  require("${dialect} directive" "${table}" "\nDIRECTIVE\\(\"([a-z0-9_.]+)\"" include "${lines}"
          "${prefix}")
endfunction()

require_directives(rmac DIRECTIVES "GPU AND DSP" "\\.?")
require_directives(lyxass "LYXASS SOURCES" "GASM SOURCES" "")
require_directives(gasm "GASM SOURCES" HINTS "")
