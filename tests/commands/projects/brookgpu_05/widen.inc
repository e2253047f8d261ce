kernel void JOIN(widen, WIDTH)(float a<>, out JOIN(float, WIDTH) r<>) {
    r = a;










    r.x = WIDTH;
}
