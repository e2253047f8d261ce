# In the style of BrookGPU 0.4's users: prototypes written by hand, and flags only for the C++ step.
BRCC = $(BROOKDIR)/bin/brcc
CPPFLAGS = -I. -Ibuilt -Iinclude -I$(BROOKDIR)/include -DUSE_DAMPING

app: built/main.o built/forces.o built/blur_user.o
	$(CXX) $^ -L$(BROOKDIR)/lib -lbrook -o $@

built/%.cpp: kernels/%.br
	mkdir -p built
	$(BRCC) -p ps30 -p arb -f cgc -a 6800 -k -A -t -o built/$* $<

built/forces.o: built/forces.cpp
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@

built/%.o: %.cpp built/forces.cpp built/blur.cpp
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@

.SECONDARY:
