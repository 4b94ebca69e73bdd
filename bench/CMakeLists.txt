# The target bench-NAME builds the program NAME from NAME.c and the other sources given.
function(drx_add_benchmark name)
    add_executable(bench-${name} ${name}.c ${ARGN})
    set_target_properties(bench-${name} PROPERTIES OUTPUT_NAME ${name}
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_definitions(bench-${name} PRIVATE _XOPEN_SOURCE=700)
    target_compile_options(bench-${name} PRIVATE ${DRX_WARNINGS})
endfunction()

# It asks the library's own code for DXC's flags, so it holds that code, as the tests do.
drx_add_benchmark(compile)
target_link_libraries(bench-compile PRIVATE directrix_internal)
add_dependencies(bench-compile drx-compiler)
file(CREATE_LINK ../lib/directrix ${CMAKE_CURRENT_BINARY_DIR}/directrix SYMBOLIC)

# The programs behind dispatch.py. They call Vulkan itself too, through plain.c.
if(DRX_VULKAN_LOADER)
    foreach(name IN ITEMS dispatch startup)
        drx_add_benchmark(${name} plain.c)
        target_include_directories(bench-${name} SYSTEM PRIVATE ${DRX_VULKAN_INCLUDE})
        target_link_libraries(bench-${name} PRIVATE ${DRX_VULKAN_LOADER})
    endforeach()
    target_link_libraries(bench-dispatch PRIVATE directrix::directrix)
    add_dependencies(bench-dispatch bench-startup)
endif()

drx_add_benchmark(graph)
target_link_libraries(bench-graph PRIVATE directrix::directrix)
