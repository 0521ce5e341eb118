# Writes the man page. Commands and flags come from the program's --help, so that they are written only once.
#   cmake -Dprogram=PATH -Dversion=X.Y.Z -Dpage=sfumato.1 -P man_page.cmake
cmake_minimum_required(VERSION 3.22)

execute_process(COMMAND ${program} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "\nCommands:(\n [^\n]+)+" listing "${help}")
string(REGEX MATCHALL "\n  [a-z]+" names "${listing}")
list(TRANSFORM names STRIP)

foreach(name IN LISTS names)
  execute_process(COMMAND ${program} ${name} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n+" "\n" text "${text}")
  string(REGEX REPLACE "\nUsage: ([^\n]+)" "\n.PP\n.B \\1" text "${text}")
  string(REGEX REPLACE "\nExamples:\n(.*)" "\n.SS Examples\n.nf\n\\1.fi\n" text "${text}")
  string(REPLACE "\n  sfumato " "\nsfumato " text "${text}")
  string(REGEX REPLACE "\n([A-Z][a-z]+):" "\n.SS \\1" text "${text}")
  # A flag is indented by two spaces. Two more, or a new line, part it from its help.
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)\n? +" "\n.TP\n.B \\1\n" text "${text}")
  string(REGEX REPLACE "\n +" " " text "${text}")
  string(TOUPPER ${name} title)
  string(APPEND commands ".SH SFUMATO ${title}\n${text}")
endforeach()

string(STRIP "${commands}" commands)
configure_file(${CMAKE_CURRENT_LIST_DIR}/sfumato.1.in ${page} @ONLY)
