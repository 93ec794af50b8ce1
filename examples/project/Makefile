# Builds roots.cof, which loads and starts at $4000. With rmac: make ASM=rmac OPT=
ASM = jagas
OPT = --opt
LINK = rln

roots.cof: main.o roots.o
	$(LINK) -e -a 4000 x x -o $@ main.o roots.o

%.o: %.s project.inc
	$(ASM) -fb $(OPT) -o $@ $<

lint:
	$(ASM) --lint --werror main.s
	$(ASM) --lint --werror roots.s

clean:
	rm -f main.o roots.o roots.cof

.PHONY: lint clean
