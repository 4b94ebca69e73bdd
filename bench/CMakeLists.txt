# It asks the library's own code for DXC's flags, so it holds that code, as the tests do.
add_executable(bench-compile compile.c)
set_target_properties(bench-compile PROPERTIES OUTPUT_NAME compile
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(bench-compile PRIVATE _XOPEN_SOURCE=700)
target_compile_options(bench-compile PRIVATE ${DRX_WARNINGS})
target_link_libraries(bench-compile PRIVATE directrix_internal)
add_dependencies(bench-compile drx-compiler)
file(CREATE_LINK ../lib/directrix ${CMAKE_CURRENT_BINARY_DIR}/directrix SYMBOLIC)

# The programs behind dispatch.py. They call Vulkan itself too, through plain.c.
if(DRX_VULKAN_LOADER)
    foreach(name IN ITEMS dispatch startup)
        add_executable(bench-${name} ${name}.c plain.c)
        set_target_properties(bench-${name} PROPERTIES OUTPUT_NAME ${name}
            RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
        target_compile_definitions(bench-${name} PRIVATE _XOPEN_SOURCE=700)
        target_compile_options(bench-${name} PRIVATE ${DRX_WARNINGS})
        target_include_directories(bench-${name} SYSTEM PRIVATE ${DRX_VULKAN_INCLUDE})
        target_link_libraries(bench-${name} PRIVATE ${DRX_VULKAN_LOADER})
    endforeach()
    target_link_libraries(bench-dispatch PRIVATE directrix::directrix)
    add_dependencies(bench-dispatch bench-startup)
endif()

add_executable(bench-graph graph.c)
set_target_properties(bench-graph PROPERTIES OUTPUT_NAME graph
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(bench-graph PRIVATE _XOPEN_SOURCE=700)
target_compile_options(bench-graph PRIVATE ${DRX_WARNINGS})
target_link_libraries(bench-graph PRIVATE directrix::directrix)
