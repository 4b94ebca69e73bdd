# The struct reference. It is a program of its own so that nothing else links libclang.
set(hints ${DRX_LAYOUT_PREFIX} /usr/lib/llvm-22 /usr/lib/llvm22)
find_library(DRX_CLANG_LIBRARY NAMES libclang.so.13 clang HINTS ${hints} PATH_SUFFIXES lib)
find_path(DRX_CLANG_INCLUDE clang-c/Index.h HINTS ${hints} PATH_SUFFIXES include)
find_path(DRX_MINGW_INCLUDE _mingw.h HINTS ${DRX_LAYOUT_PREFIX}/x86_64-w64-mingw32/sysroot/usr/include
    PATHS /usr/share/mingw-w64/include /usr/x86_64-w64-mingw32/include NO_DEFAULT_PATH)
if(DRX_CLANG_LIBRARY)
    cmake_path(GET DRX_CLANG_LIBRARY PARENT_PATH folder)
    find_path(DRX_CLANG_RESOURCES include/stddef.h NO_DEFAULT_PATH
        PATHS ${folder}/clang/22 /usr/lib/clang/22)
endif()

set(data ${DRX_BUNDLE_DIR}/layout)
if(NOT DRX_CLANG_RESOURCES OR NOT DRX_CLANG_INCLUDE)
    message(WARNING "libclang 22 or its headers are missing, so `drx layout` is left out.")
    file(REMOVE_RECURSE ${data} ${DRX_BUNDLE_DIR}/drx-layout)
    return()
endif()

# The headers that it reads at run time.
file(MAKE_DIRECTORY ${data}/clang)
file(CREATE_LINK ${DRX_CLANG_RESOURCES}/include ${data}/clang/include SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/headers ${data}/headers SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${data}/include SYMBOLIC)
if(DRX_MINGW_INCLUDE)
    file(CREATE_LINK ${DRX_MINGW_INCLUDE} ${data}/mingw SYMBOLIC)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
foreach(name IN ITEMS common/names common/options common/os_posix common/pool common/report
        formats/json_read formats/json_write shader/dxc_flags)
    list(APPEND sources ../drx/${name}.c)
endforeach()

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(FILTER files INCLUDE REGEX "(^|/)data/")
foreach(file IN LISTS files)
    string(MAKE_C_IDENTIFIER embedded_${file} symbol)
    add_custom_command(OUTPUT ${symbol}.c
        COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/${file} -DOUTPUT=${symbol}.c
            -DSYMBOL=${symbol} -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
    list(APPEND sources ${symbol}.c)
    string(APPEND declarations "extern const char ${symbol}[];\n")
    string(APPEND lookups "    if (strcmp(path, \"${file}\") == 0)\n        return ${symbol};\n")
endforeach()
configure_file(embedded.c.in embedded.c @ONLY)

add_executable(drx-layout ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
set_target_properties(drx-layout PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${DRX_BUNDLE_DIR})
target_include_directories(drx-layout SYSTEM PRIVATE ${DRX_CLANG_INCLUDE})
target_include_directories(drx-layout PRIVATE . ../drx ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(drx-layout PRIVATE _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
target_compile_options(drx-layout PRIVATE ${DRX_WARNINGS})
target_link_libraries(drx-layout PRIVATE json-c::json-c ${DRX_CLANG_LIBRARY} Threads::Threads m)
add_dependencies(drx drx-layout)
