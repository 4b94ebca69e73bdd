cmake_minimum_required(VERSION 3.22)

file(STRINGS include/directrix/core.h version_lines REGEX "^#define DRX_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . version)
project(directrix VERSION ${version} LANGUAGES C CXX)

option(DRX_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(DRX_COMMAND "Build the drx command; the tests need it" ${PROJECT_IS_TOP_LEVEL})
option(DRX_WERROR "Treat warnings as errors" OFF)
option(DRX_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(DRX_WARNINGS -Wall -Wextra -Wconversion -Wshadow -Wpedantic -Wformat=2 -Wvla
    -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${DRX_WERROR}>:-Werror>)

if(DRX_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
        -fno-omit-frame-pointer -O1)
    # ASan calls dlopen on our behalf, so only a program's DT_RPATH is searched, not our DT_RUNPATH.
    # It also binds __cxa_throw at start, so libstdc++ must be loaded by then for DXC to throw.
    add_link_options(-fsanitize=address,undefined LINKER:--disable-new-dtags)
    link_libraries(-Wl,--push-state,--no-as-needed,-lstdc++,--pop-state)
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where the library goes, under the prefix")
endif()
include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

add_subdirectory(src)
add_subdirectory(tools/compiler)
if(DRX_COMMAND OR DRX_TESTS)
    add_subdirectory(tools/drx)
    add_subdirectory(tools/layout)
endif()
include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(bindings/python)
endif()
if(DRX_TESTS)
    enable_testing()
    add_subdirectory(bench)
    add_subdirectory(examples)
    add_subdirectory(tests)
endif()
