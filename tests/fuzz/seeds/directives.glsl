// Comments may stand before the version.
/* Of both kinds. */
#version 460
#extension GL_EXT_unknown : warn
#include "lib/header.h"
#include <header.h>
#line 20 "other@1.glsl"
#if SIZE > 4
#error "@1:2: too wide"
#endif
#line 30 "@2"
#pragma STDGL invariant(all)
layout(local_size_x = SIZE) in;
void main() {}
