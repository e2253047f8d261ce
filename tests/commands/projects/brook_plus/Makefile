# In the style of the Brook+ SDK's samples.
SDK = $(BROOKROOT)/sdk
CPPFLAGS = -I$(SDK)/include

app: main.o legacy_caller.o brookgenfiles/search.o brookgenfiles/legacy.o
	$(CXX) $^ -L$(SDK)/lib -lbrook -lpthread -o $@

brookgenfiles/search.cpp brookgenfiles/search.h brookgenfiles/search_gpu.h: search.br
	mkdir -p brookgenfiles
	$(SDK)/bin/brcc -pp -D ROUNDS=3 -a -r -k -n l -p cal -w 0 -obrookgenfiles/search $<

brookgenfiles/legacy.cpp: legacy.br
	mkdir -p brookgenfiles
	$(SDK)/bin/brcc -e -o brookgenfiles/legacy $<

main.o: brookgenfiles/search.h
