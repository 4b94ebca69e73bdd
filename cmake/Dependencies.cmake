# Finds what Directrix builds against, in CMAKE_PREFIX_PATH or on the system.

# Few systems have glslang 16, and one that lacks it needs the pinned packages.
if(NOT DEFINED DRX_FETCH_DEPS)
    find_package(glslang 16 CONFIG QUIET)
    if(NOT glslang_FOUND)
        set(lacks_glslang ON)
    endif()
endif()
option(DRX_FETCH_DEPS "Install the pinned packages into .deps, and use them" ${lacks_glslang})
if(DRX_FETCH_DEPS)
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup.sh build dxc
        COMMAND_ERROR_IS_FATAL ANY)
    file(REAL_PATH ${PROJECT_SOURCE_DIR}/.deps pinned)
    list(PREPEND CMAKE_PREFIX_PATH ${pinned}/build ${pinned})
    set(DRX_LAYOUT_PREFIX ${pinned}/layout CACHE PATH "Where libclang and mingw-w64's headers are")
endif()

find_package(Threads REQUIRED)
find_package(SPIRV-Tools CONFIG QUIET)
find_package(SPIRV-Tools-opt CONFIG QUIET)
find_package(glslang 16 CONFIG QUIET)
find_package(json-c CONFIG QUIET)
find_package(JPEG QUIET)
# FindPNG would also ask for zlib's headers, which a shared libpng does not need.
find_library(DRX_PNG_LIBRARY NAMES png16 png)
find_path(DRX_PNG_INCLUDE png.h)
find_path(DRX_VULKAN_INCLUDE vulkan/vulkan_core.h)
find_path(DRX_SPIRV_INCLUDE spirv/unified1/spirv.h)
find_path(DRX_VMA_INCLUDE vk_mem_alloc.h PATH_SUFFIXES vma)
find_path(DRX_XXHASH_INCLUDE xxhash.h)

set(missing "")
macro(drx_require found name)
    if(NOT ${found})
        string(APPEND missing "  ${name}\n")
    endif()
endmacro()
drx_require(glslang_FOUND "glslang 16")
drx_require(SPIRV-Tools-opt_FOUND "SPIRV-Tools")
drx_require(DRX_SPIRV_INCLUDE "SPIRV-Headers")
drx_require(DRX_VULKAN_INCLUDE "Vulkan headers")
drx_require(DRX_VMA_INCLUDE "Vulkan Memory Allocator")
drx_require(json-c_FOUND "json-c")
drx_require(DRX_PNG_INCLUDE "libpng")
drx_require(JPEG_FOUND "libjpeg-turbo")
drx_require(DRX_XXHASH_INCLUDE "xxHash")
if(missing)
    message(FATAL_ERROR "These development packages are missing:\n${missing}"
        "Install them, or put micromamba, mamba or conda on PATH and run make, which then "
        "installs them into .deps, as DRX_FETCH_DEPS=ON does. See docs/building.md.")
endif()

# The loader is opened at run time, through the run path. Programs get that path too, so that they
# start with the libstdc++ beside the loader, which its validation layer may need.
find_library(DRX_VULKAN_LOADER NAMES vulkan libvulkan.so.1)
if(DRX_VULKAN_LOADER)
    cmake_path(GET DRX_VULKAN_LOADER PARENT_PATH folder)
    if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND CMAKE_BUILD_RPATH ${folder})
    endif()
endif()

# Loaded at run time from the folder "directrix" beside the library. Both are optional.
find_library(DRX_DXC dxcompiler PATH_SUFFIXES dxc)
find_library(DRX_LAVAPIPE vulkan_lvp)
set(DRX_BUNDLE_DIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/directrix)
file(MAKE_DIRECTORY ${DRX_BUNDLE_DIR})
foreach(library IN ITEMS ${DRX_DXC} ${DRX_LAVAPIPE})
    if(library)
        cmake_path(GET library FILENAME name)
        file(CREATE_LINK ${library} ${DRX_BUNDLE_DIR}/${name} SYMBOLIC)
    endif()
endforeach()
