# The shared library, the manual, installing and the tarball.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
SONAME := libgoodput.so.1
SHARED := libgoodput.so.$(VERSION)

MANUAL_OBJECTS := $(call objects,$(wildcard cli/manual/*.c))
COMMAND_PAGES := goodput.1 $(COMMANDS:%=goodput-%.1)
GENERATED := $(addprefix $(BUILD)/manual/,$(COMMAND_PAGES) goodput-settings.7 goodput.bash)
HEADERS := $(wildcard include/goodput/*.h)
DOCS := README.md CHANGELOG.md LICENSE data/README.md $(shell find docs data/examples -type f ! -name '*.3')

.PHONY: docs install uninstall dist
all: $(BUILD)/$(SHARED) $(GENERATED)

# The archive gives only what the public interface needs, so this depends on neither GSL nor verbs.
$(BUILD)/$(SHARED): $(call objects,$(wildcard calibrate/api/*.c)) $(BUILD)/libgoodput.a include/goodput.map
	@echo "  LINK $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--version-script=include/goodput.map \
	    -o $@ $(filter-out %.map,$^) $(LIBRARIES)

$(BUILD)/write-manual: $(MANUAL_OBJECTS) $(filter-out %/main.o,$(PROGRAM_OBJECTS)) $(BUILD)/libgoodput.a
	@$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/manual/%: $(BUILD)/write-manual
	@mkdir -p $(@D)
	@$< $* >$@.new && mv $@.new $@

docs: $(BUILD)/manual/reference.md
	cp $< docs/reference.md

TO_LIB = $(DESTDIR)$(LIBDIR)
TO_LIBEXEC = $(DESTDIR)$(PREFIX)/libexec/goodput
TO_SHARE = $(DESTDIR)$(PREFIX)/share

install: all
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(BUILD)/goodput
	$(if $(PDF_PROGRAM),install -D -m 755 -t "$(TO_LIBEXEC)" $(PDF_PROGRAM))
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/goodput" $(HEADERS)
	install -D -m 644 -t "$(TO_LIB)" $(BUILD)/libgoodput.a $(BUILD)/$(SHARED)
	ln -sf $(SHARED) "$(TO_LIB)/$(SONAME)"
	ln -sf $(SONAME) "$(TO_LIB)/libgoodput.so"
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' include/goodput.pc.in | \
	    install -D -m 644 /dev/stdin "$(TO_LIB)/pkgconfig/goodput.pc"
	install -D -m 644 -t "$(TO_SHARE)/man/man1" $(filter %.1,$(GENERATED))
	install -D -m 644 -t "$(TO_SHARE)/man/man3" docs/libgoodput.3
	install -D -m 644 -t "$(TO_SHARE)/man/man7" $(filter %.7,$(GENERATED))
	install -D -m 644 $(BUILD)/manual/goodput.bash "$(TO_SHARE)/bash-completion/completions/goodput"
	install -D -m 755 -t "$(TO_SHARE)/goodput" cli/slurm/accept.sbatch
	@for file in $(DOCS); do install -D -m 644 $$file "$(TO_SHARE)/doc/goodput/$$file" || exit; done
	@$(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || ldconfig)

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/goodput" "$(TO_SHARE)/bash-completion/completions/goodput"
	rm -f $(foreach file,libgoodput.a libgoodput.so $(SONAME) $(SHARED) pkgconfig/goodput.pc,"$(TO_LIB)/$(file)")
	rm -f $(foreach page,$(COMMAND_PAGES:%=man1/%) man3/libgoodput.3 man7/goodput-settings.7,"$(TO_SHARE)/man/$(page)")
	rm -rf "$(DESTDIR)$(PREFIX)/include/goodput" "$(TO_LIBEXEC)" "$(TO_SHARE)/goodput" "$(TO_SHARE)/doc/goodput"

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/goodput-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	    --transform 's|^|goodput-$(VERSION)/|S' Makefile install.mk README.md CHANGELOG.md LICENSE \
	    .clang-format .clang-tidy .ci include model sim calibrate plots cli data docs packaging tests

-include $(MANUAL_OBJECTS:.o=.d)
