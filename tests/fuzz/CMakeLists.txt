# Every build describes these files, for clang-tidy. Only one with DRX_FUZZ can link them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/tools/drx)
target_compile_definitions(fuzz_targets PUBLIC _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
target_compile_options(fuzz_targets PRIVATE -Wall -Wextra -Wno-unused-parameter
    -Wno-missing-field-initializers)
target_link_libraries(fuzz_targets PUBLIC directrix_internal)
if(NOT DRX_FUZZ)
    return()
endif()

file(GLOB command CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/drx/common/*.c
    ${PROJECT_SOURCE_DIR}/tools/drx/formats/*.c ${PROJECT_SOURCE_DIR}/tools/drx/job/*.c
    ${PROJECT_SOURCE_DIR}/tools/drx/line/*.c ${PROJECT_SOURCE_DIR}/tools/drx/shader/*.c)
add_executable(fuzzer ${command} ${PROJECT_SOURCE_DIR}/tools/drx/devices.c
    ${PROJECT_SOURCE_DIR}/tools/drx/run.c)
target_include_directories(fuzzer SYSTEM PRIVATE ${DRX_PNG_INCLUDE})
target_link_libraries(fuzzer PRIVATE fuzz_targets directrix_internal ${DRX_PNG_LIBRARY} JPEG::JPEG)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
foreach(name drx_arena_alloc drx_arena_copy drx_arena_strdup drx_cache_get drx_compile_lowered
    drx_device_get_info drx_device_matrices drx_grow drx_listing_read drx_program_create
    drx_root_signature_read graph_compile_watched node_path output_open path_exists
    shader_compile_watched timing_run)
    target_link_options(fuzzer PRIVATE LINKER:--wrap=${name})
endforeach()
foreach(name drx_buffer_create drx_device_create drx_device_release drx_function_create
    drx_kernel_create drx_kernel_release drx_list_call drx_list_dispatch drx_list_run_graph
    drx_texture_create drx_work_graph_release)
    target_compile_definitions(fuzzer PRIVATE ${name}=stand_in_${name})
endforeach()
set_source_files_properties(${PROJECT_SOURCE_DIR}/tools/drx/job/operator_graph.c
    PROPERTIES COMPILE_DEFINITIONS values_load=stand_in_values_load)
add_dependencies(fuzzer drx-compiler)
