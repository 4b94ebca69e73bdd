# The struct reference. It is a program of its own so that nothing else links libclang.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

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

add_library(drx-layout OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
target_include_directories(drx-layout PRIVATE . ../drx ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(drx-layout PRIVATE _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
target_compile_options(drx-layout PRIVATE ${DRX_WARNINGS})
target_link_libraries(drx-layout PRIVATE json-c::json-c)
