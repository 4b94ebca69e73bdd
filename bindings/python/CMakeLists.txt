# Lays the package out in python/ of the build folder: links to its sources and to the library, and
# the files that are generated from the headers and the operator table.

find_program(DRX_PYTHON python3)
if(DRX_PYTHON)
    execute_process(COMMAND ${DRX_PYTHON} -c "import cffi, numpy"
        RESULT_VARIABLE lacks_modules ERROR_QUIET)
endif()
if(NOT DRX_PYTHON OR lacks_modules)
    add_custom_target(python COMMAND ${CMAKE_COMMAND} -E echo
        "The Python package is left out: it needs Python 3.10 with cffi and NumPy.")
    return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/directrix)
file(GLOB_RECURSE links ${package}/*.py)
foreach(link IN LISTS links)
    if(NOT EXISTS ${link})
        file(REMOVE ${link})
    endif()
endforeach()
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/directrix
    directrix/*.py directrix/py.typed)
foreach(name IN LISTS names)
    cmake_path(GET name PARENT_PATH folder)
    file(MAKE_DIRECTORY ${package}/${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/directrix/${name} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../lib ${package}/lib SYMBOLIC)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/directrix/*.h)
add_custom_command(OUTPUT ${package}/_ffi.py
    COMMAND ${DRX_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate/declarations.py ${CMAKE_C_COMPILER}
        ${PROJECT_SOURCE_DIR}/include ${package}/_ffi.py
    DEPENDS generate/declarations.py ${headers} VERBATIM)
set(generated ${package}/_ffi.py)

# The stub is written by loading the library, which Python cannot do with a sanitized one.
if(NOT DRX_SANITIZE)
    list(TRANSFORM names PREPEND directrix/ OUTPUT_VARIABLE sources)
    add_custom_command(OUTPUT ${package}/ml/__init__.pyi
        COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${DRX_PYTHON}
            ${CMAKE_CURRENT_SOURCE_DIR}/generate/stubs.py ${package}/ml/__init__.pyi
        DEPENDS generate/stubs.py ${sources} ${package}/_ffi.py directrix VERBATIM)
    list(APPEND generated ${package}/ml/__init__.pyi)
endif()

add_custom_target(python ALL DEPENDS ${generated})
add_dependencies(python directrix)
