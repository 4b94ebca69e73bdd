file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)

# Each kernels/NAME.KIND and tables/NAME.KIND becomes `const char drx_KIND_NAME[]`.
file(GLOB kernels CONFIGURE_DEPENDS */kernels/*.glsl */kernels/*.hlsli */kernels/*.h
    ml/tune/tables/*.tuning)
foreach(kernel IN LISTS kernels)
    string(REGEX REPLACE ".*/(.*)\\.(.*)" "\\2_\\1" name ${kernel})
    set(embedded ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    add_custom_command(OUTPUT ${embedded}
        COMMAND ${CMAKE_COMMAND} -DINPUT=${kernel} -DOUTPUT=${embedded} -DSYMBOL=drx_${name}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${kernel} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
    list(APPEND sources ${embedded})
endforeach()

# The library's code with its internal headers. Users get the shared library; tests link this.
add_library(directrix_internal OBJECT ${sources})
set_target_properties(directrix_internal PROPERTIES POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
target_include_directories(directrix_internal PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(directrix_internal SYSTEM PUBLIC
    ${DRX_VULKAN_INCLUDE} ${DRX_SPIRV_INCLUDE} ${DRX_VMA_INCLUDE} ${DRX_XXHASH_INCLUDE})
target_compile_options(directrix_internal PRIVATE "$<$<COMPILE_LANGUAGE:C>:${DRX_WARNINGS}>")
# The one C++ unit is third-party code.
target_compile_options(directrix_internal PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-w>)
target_link_libraries(directrix_internal PUBLIC glslang::glslang
    glslang::glslang-default-resource-limits SPIRV-Tools json-c::json-c Threads::Threads
    ${CMAKE_DL_LIBS} m)

add_library(directrix SHARED)
add_library(directrix::directrix ALIAS directrix)
set_target_properties(directrix PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
    LINKER_LANGUAGE CXX LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(directrix PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(directrix PRIVATE directrix_internal)
target_link_options(directrix PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
