# In the style of BrookGPU 0.5's own programs: .brh headers, and .bri files to preprocess first.
BRCC = $(BROOKDIR)/bin/brcc
CPPFLAGS = -I. -I$(BROOKDIR)/include

app: built/main.o built/particles.o built/report.o built/generic.o
	$(CXX) $(CXXFLAGS) $^ -L$(BROOKDIR)/lib -lbrook -o $@

built/%.br: %.bri built/particles.hpp
	$(CXX) -E -x c $< -o $@

built/%.hpp: %.brh
	mkdir -p built
	$(BRCC) -o built/$* $<

built/%.cpp: %.br built/particles.hpp
	$(BRCC) -p cpu -p ps20 -w 1024 -o built/$* $<

built/%.cpp: built/%.br
	$(BRCC) $<

built/main.o: main.cpp built/particles.hpp
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@

built/%.o: built/%.cpp
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@

.SECONDARY:
