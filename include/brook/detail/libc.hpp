// The C headers that Brook programs use without including them.
#ifndef BROOK_DETAIL_LIBC_HPP
#define BROOK_DETAIL_LIBC_HPP

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#endif
