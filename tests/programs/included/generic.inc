kernel void NAME(negate)(TYPE a<>, out TYPE r<>) { r = -a; }
static void NAME(negate_in_place)(TYPE s<>) { NAME(negate)(s, s); }
