# The install rules. Each path that is installed is relative to another, so the tree can be moved.
# docs/installing.md lists the components.

include(CMakePackageConfigHelpers)

set(bundle ${CMAKE_INSTALL_LIBDIR}/directrix)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/directrix)

# Calls a function of Bundle.cmake at install time.
function(drx_at_install component call)
    install(CODE "include([[${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake]])
        set(DRX_BUNDLE [[${bundle}]])
        set(DRX_LIBRARY [[$<TARGET_FILE:directrix>]])
        set(DRX_STRIP [[${CMAKE_STRIP}]])
        ${call}" COMPONENT ${component})
endfunction()

# Follows a target's install(TARGETS): gives it the run path in ARGN, and bundles what it loads.
# CMake's own way pads the build tree's run path with colons, and an empty entry there means the
# working folder. So the target is linked with both paths, and the build tree's is cut off.
function(drx_relocate target component folder)
    set_target_properties(${target} PROPERTIES
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
        INSTALL_RPATH "${CMAKE_BUILD_RPATH};${CMAKE_LIBRARY_OUTPUT_DIRECTORY};${ARGN}")
    list(JOIN ARGN : run_path)
    drx_at_install(${component} "
        drx_set_run_path([[${folder}/$<TARGET_FILE_NAME:${target}>]] [[${run_path}]])
        drx_bundle_needs([[$<TARGET_FILE:${target}>]])")
endfunction()

# Bundles a library that is opened at run time, by that name.
function(drx_install_opened component library name)
    if(library)
        drx_at_install(${component} "drx_bundle([[${library}]] ${name})")
    endif()
endfunction()

install(TARGETS directrix EXPORT directrix
    LIBRARY COMPONENT library NAMELINK_COMPONENT development
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
drx_relocate(directrix library ${CMAKE_INSTALL_LIBDIR} $ORIGIN/directrix)
install(TARGETS drx-compiler DESTINATION ${bundle} COMPONENT library)
drx_relocate(drx-compiler library ${bundle} $ORIGIN)
drx_install_opened(library "${DRX_VULKAN_LOADER}" libvulkan.so.1)
drx_install_opened(library "${DRX_DXC}" libdxcompiler.so)
drx_install_opened(lavapipe "${DRX_LAVAPIPE}" libvulkan_lvp.so)
install(FILES LICENSE THIRD_PARTY_NOTICES.md TYPE DOC COMPONENT library)

install(DIRECTORY include/directrix TYPE INCLUDE COMPONENT development)
install(EXPORT directrix NAMESPACE directrix:: FILE directrixConfig.cmake
    DESTINATION ${package} COMPONENT development)
# The API only grows, so any later release serves.
write_basic_package_version_file(directrixConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/directrixConfigVersion.cmake
    DESTINATION ${package} COMPONENT development)
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/directrix.pc.in directrix.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/directrix.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

if(TARGET drx)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    target_compile_definitions(drx PRIVATE INSTALLED_BUNDLE="${bin_to_lib}/directrix")
    install(TARGETS drx COMPONENT command)
    drx_relocate(drx command ${CMAKE_INSTALL_BINDIR}
        $ORIGIN/${bin_to_lib} $ORIGIN/${bin_to_lib}/directrix)
    install(CODE "include([[${PROJECT_SOURCE_DIR}/cmake/Manual.cmake]])
        drx_write_manual([[$<TARGET_FILE:drx>]] [[${PROJECT_BINARY_DIR}/drx.1]]
            $<$<NOT:$<TARGET_EXISTS:drx-layout>>:layout>)" COMPONENT command)
    install(FILES ${PROJECT_BINARY_DIR}/drx.1
        DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT command)
    install(FILES tools/drx/completion/drx.bash RENAME drx
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT command)
    install(FILES tools/drx/completion/drx.zsh RENAME _drx
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT command)
    install(FILES tools/drx/completion/drx.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d COMPONENT command)
endif()

if(TARGET drx-layout)
    install(TARGETS drx-layout DESTINATION ${bundle} COMPONENT layout)
    # CMake leaves a folder inside the checkout, such as .deps, out of the link path that it adds.
    cmake_path(GET DRX_CLANG_LIBRARY PARENT_PATH folder)
    list(APPEND CMAKE_BUILD_RPATH ${folder})
    drx_relocate(drx-layout layout ${bundle} $ORIGIN)
    drx_at_install(layout "drx_bundle_folder([[${DRX_BUNDLE_DIR}/layout]] layout)")
endif()
