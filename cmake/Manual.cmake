# Runs at install time, and writes the man page from the command's own --help.

cmake_policy(VERSION 3.22)

# The help that `drx ARGN --help` prints, as roff.
function(drx_help_as_roff program result)
    execute_process(COMMAND "${program}" ${ARGN} --help OUTPUT_VARIABLE text
        COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" text "\n${text}\n")
    string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
    string(REGEX REPLACE "\nUsage: ([^\n]+(\n [^\n]+)*)" "\n.EX\n\\1\n.EE" text "${text}")
    string(REGEX REPLACE "\n(Examples?:)((\n [^\n]+)*)" "\n\\1\n.RS\n.EX\\2\n.EE\n.RE" text "${text}")
    # An option with its value, then a command or one of DXC's flags.
    string(REGEX REPLACE "\n +((-., )?--[^ ]+( [^ ]+)?) +" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
    string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
    string(REGEX REPLACE "\n +" "\n" text "${text}")
    string(STRIP "${text}" text)
    string(REPLACE "\n\n" "\n.PP\n" text "${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REPLACE "'" "\\(aq" text "${text}")
    set(${result} "${text}\n" PARENT_SCOPE)
endfunction()

# ARGN are the commands that this build lacks.
function(drx_write_manual program output)
    execute_process(COMMAND "${program}" --version OUTPUT_VARIABLE version
        OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    drx_help_as_roff("${program}" overview)
    string(CONCAT page ".nr HY 0\n.TH DRX 1 \"\" \"${version}\" \"Directrix\"\n.nh\n.ad l\n"
        ".SH NAME\ndrx \\- run DirectX compute on any Vulkan device\n.SH SYNOPSIS\n${overview}")

    string(REGEX MATCHALL "\n.fB[a-z]+" commands "${overview}")
    list(TRANSFORM commands REPLACE "\n.fB" "")
    list(REMOVE_ITEM commands "" ${ARGN})
    foreach(command IN LISTS commands)
        drx_help_as_roff("${program}" help ${command})
        string(APPEND page ".SH \"drx ${command}\"\n${help}")
        # A command with two forms points to the other's help.
        if(help MATCHES "drx ${command} ([a-z.]+) .-.-help")
            drx_help_as_roff("${program}" help ${command} ${CMAKE_MATCH_1})
            string(APPEND page ".SH \"drx ${command} ${CMAKE_MATCH_1}\"\n${help}")
        endif()
    endforeach()

    file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tools/drx/manual_end.roff" end)
    # An earlier install may have been another user's.
    file(REMOVE "${output}")
    file(WRITE "${output}" "${page}${end}")
endfunction()
