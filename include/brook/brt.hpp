// BrookGPU's other name for its interface.
#include "brook.hpp"
