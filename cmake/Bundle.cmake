# Runs at install time, and fills the folder DRX_BUNDLE beside the library.
#
# What is in the system's own folders is left there. Any other library is copied, since the prefix
# that it came from, usually .deps, will not be there for good.

cmake_policy(VERSION 3.22)

function(drx_is_system path result)
    file(REAL_PATH "${path}" real)
    string(REGEX MATCH "^(/usr)?/lib(64)?/" match "${real}")
    set(${result} "${match}" PARENT_SCOPE)
endfunction()

function(drx_set_run_path file run_path)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    file(RPATH_SET FILE "$ENV{DESTDIR}${file}" NEW_RPATH "${run_path}")
endfunction()

# The paths of the libraries that `binary` loads, directly or not.
function(drx_list_needs binary result)
    file(REAL_PATH "${binary}" real)
    execute_process(COMMAND ldd "${real}" OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
    if(listing MATCHES "([^\t ]+) => not found")
        message(FATAL_ERROR "${binary} needs ${CMAKE_MATCH_1}, which is not found.")
    endif()
    string(REGEX MATCHALL "=> [^\n]+ \\(0x" paths "${listing}")
    list(TRANSFORM paths REPLACE "^=> (.+) \\(0x$" "\\1")
    set(${result} "${paths}" PARENT_SCOPE)
endfunction()

# file(INSTALL) adds to the list behind install_manifest.txt, which each function hands upward.
macro(drx_keep_manifest)
    set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endmacro()

function(drx_copy_library path name)
    drx_is_system("${path}" is_system)
    if(is_system)
        return()
    endif()
    file(REAL_PATH "${path}" real)
    cmake_path(ABSOLUTE_PATH DRX_BUNDLE BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    file(INSTALL "${real}" TYPE PROGRAM DESTINATION "${DRX_BUNDLE}" RENAME ${name})
    if(CMAKE_INSTALL_DO_STRIP)
        execute_process(COMMAND "${DRX_STRIP}" --strip-unneeded "$ENV{DESTDIR}${DRX_BUNDLE}/${name}"
            COMMAND_ERROR_IS_FATAL ANY)
    endif()
    drx_keep_manifest()
endfunction()

# What libdirectrix itself loads belongs to its component alone.
function(drx_bundle_needs binary)
    drx_list_needs("${binary}" paths)
    if(NOT binary STREQUAL DRX_LIBRARY)
        drx_list_needs("${DRX_LIBRARY}" present)
        list(TRANSFORM present REPLACE ".*/" "")
    endif()
    foreach(path IN LISTS paths)
        cmake_path(GET path FILENAME name)
        if(NOT name IN_LIST present AND NOT name MATCHES "^libdirectrix")
            drx_copy_library("${path}" ${name})
        endif()
    endforeach()
    drx_keep_manifest()
endfunction()

function(drx_bundle library name)
    drx_copy_library("${library}" ${name})
    drx_bundle_needs("${library}")
    drx_keep_manifest()
endfunction()

# Copies a folder of the build tree's bundle, with what its links lead to in their place.
function(drx_bundle_folder folder name)
    cmake_path(ABSOLUTE_PATH DRX_BUNDLE BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    file(GLOB_RECURSE files FOLLOW_SYMLINKS RELATIVE "${folder}" "${folder}/*")
    foreach(file IN LISTS files)
        if(EXISTS "${folder}/${file}")
            file(REAL_PATH "${folder}/${file}" real)
            cmake_path(GET file PARENT_PATH parent)
            cmake_path(GET file FILENAME leaf)
            file(INSTALL "${real}" TYPE FILE MESSAGE_NEVER
                DESTINATION "${DRX_BUNDLE}/${name}/${parent}" RENAME "${leaf}")
        endif()
    endforeach()
    drx_keep_manifest()
endfunction()
