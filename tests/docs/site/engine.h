#include <stdint.h>

struct particle {
    uint8_t kind;
    void *emitter;
    float position[3];
};
