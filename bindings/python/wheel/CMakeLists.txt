# What scikit-build-core runs. It builds the library as make does, unless DRX_BUILD has it already,
# and scripts/wheel_contents.py fills the wheel from the install rules.

cmake_minimum_required(VERSION 3.22)
project(directrix_wheel LANGUAGES NONE)

set(DRX_BUILD "" CACHE PATH "A finished build folder")
set(DRX_WHEEL whole CACHE STRING "main, cpu, or whole for both in one")
file(REAL_PATH ../../.. root)

if(NOT DRX_BUILD)
    set(DRX_BUILD ${PROJECT_BINARY_DIR}/library)
    add_custom_target(library ALL USES_TERMINAL VERBATIM
        COMMAND ${root}/scripts/setup.sh build dxc
        COMMAND ${root}/scripts/build.sh ${DRX_BUILD} -DCMAKE_BUILD_TYPE=Release -DDRX_TESTS=OFF
            -DDRX_COMMAND=OFF python)
endif()

install(CODE "
    if(NOT EXISTS [[${root}/.deps/build.stamp]])
        message(FATAL_ERROR \"A wheel bundles the pinned packages, so building one needs \"
            \"micromamba, mamba or conda on PATH.\")
    endif()
    execute_process(COMMAND [[${root}/.deps/build/bin/python3]] -E -s
        [[${root}/scripts/wheel_contents.py]] ${DRX_WHEEL} [[${DRX_BUILD}]]
        \"\${CMAKE_INSTALL_PREFIX}\" [[${SKBUILD_METADATA_DIR}/licenses]]
        COMMAND_ERROR_IS_FATAL ANY)")
