#ifndef TYPES_H
#define TYPES_H
#define GRAVITY 10.0f
typedef struct {
    float mass;
    float2 place;
} Item;
#endif
