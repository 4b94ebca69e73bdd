# Each NAME.c is the program examples/NAME, and each NAME.cpp is examples/NAME_cpp.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(examples)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp)
if(DRX_VULKAN_LOADER)
    list(APPEND sources vulkan/engine.c)
endif()
foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/|\\.c$" "" name ${source})
    string(REPLACE . _ name ${name})
    add_executable(${name} ${source})
    target_compile_options(${name} PRIVATE -Wall -Wextra -Wconversion -Wpedantic
        $<$<BOOL:${DRX_WERROR}>:-Werror>)
    target_link_libraries(${name} PRIVATE directrix::directrix)
    add_dependencies(examples ${name})
    add_test(NAME example_${name} COMMAND ${name})
endforeach()

# The one example that calls Vulkan itself.
if(DRX_VULKAN_LOADER)
    target_include_directories(engine SYSTEM PRIVATE ${DRX_VULKAN_INCLUDE})
    target_link_libraries(engine PRIVATE ${DRX_VULKAN_LOADER})
endif()
