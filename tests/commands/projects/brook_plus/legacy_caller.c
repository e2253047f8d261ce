double legacy_last(unsigned height, unsigned width);

double call_legacy(void) { return legacy_last(2, 3); }
