// The Brook+ interface, with its names made global.
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include "Stream.h"

using namespace brook;

#endif
