// Programs from Windows spell this header in lower case.
#include "Stream.h"
