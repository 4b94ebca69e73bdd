find_package(cmocka 2 CONFIG QUIET)
if(NOT cmocka_FOUND)
    add_custom_target(test_programs VERBATIM
        COMMAND ${CMAKE_COMMAND} -E echo "error: the tests need cmocka 2. Install it and make clean."
        COMMAND ${CMAKE_COMMAND} -E false)
    return()
endif()
add_custom_target(test_programs)

# The test programs hold the library's code, so they look for its bundle beside themselves.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(CREATE_LINK ../lib/directrix ${CMAKE_CURRENT_BINARY_DIR}/directrix SYMBOLIC)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC _XOPEN_SOURCE=700)
target_compile_options(test_support PUBLIC -Wall -Wextra -Wno-unused-parameter
    $<$<BOOL:${DRX_WERROR}>:-Werror>)
target_link_libraries(test_support PUBLIC directrix_internal cmocka::cmocka)
add_dependencies(test_support drx-compiler)

add_library(mock_dxc MODULE shader/mock_dxc.c)
set_target_properties(mock_dxc PROPERTIES PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mock_dxc PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test_support mock_dxc)

# Each LAYER/test_NAME.c is the program LAYER_NAME.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS sources)
    string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1_\\2" name ${source})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support directrix_internal)
    add_dependencies(test_programs ${name})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_subdirectory(fuzz)

# The linker sends these programs' allocations and Vulkan calls through faults/inject*.c.
set(wrapped drx_alloc drx_strdup drx_grow drx_free drx_arena_alloc drx_arena_copy drx_arena_strdup
    drx_arena_free drx_os_library_function)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
add_library(test_faults OBJECT faults/inject.c faults/inject_vulkan.c faults/sweep.c)
target_link_libraries(test_faults PUBLIC test_support)
target_link_options(test_faults INTERFACE ${wrapped})
foreach(name compile dispatch graph operators families job memory)
    target_link_libraries(faults_${name} PRIVATE test_faults)
endforeach()
# That one holds the command too, and lends it a device.
add_dependencies(faults_job drx)
target_sources(faults_job PRIVATE "$<FILTER:$<TARGET_OBJECTS:drx>,EXCLUDE,/main\\.c>")
target_link_libraries(faults_job PRIVATE ${DRX_PNG_LIBRARY} JPEG::JPEG)
target_link_options(faults_job PRIVATE LINKER:--wrap=drx_device_create)
