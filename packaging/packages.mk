# `make deb`, `make rpm` and `make portable` leave their packages in $(BUILD). See docs/installing.md.

# Both package formats insist on an address. Whoever hands the packages out gives their own.
PACKAGER ?= The goodput authors <nobody@example.org>
PACKAGING = BUILD='$(abspath $(BUILD))' VERSION=$(VERSION) PACKAGER="$(PACKAGER)"
# The build inside a package takes none of this make's options and variables.
AFRESH = env -u MAKEFLAGS -u MAKELEVEL -u MAKEOVERRIDES

.PHONY: deb rpm portable
deb: dist
	@$(AFRESH) $(PACKAGING) packaging/make-deb

rpm: dist
	@$(AFRESH) $(PACKAGING) packaging/make-rpm

# The objects of the ordinary build are linked again, against an older glibc.
portable: all $(BUILD)/objects/calibrate/verbs/absent.o
	$(if $(filter 11,$(VERBS)$(PDF)),,$(error the portable archive is whole, so it takes neither VERBS=0 nor PDF=0))
	@rm -rf $(BUILD)/portable
	@$(MAKE) -s install DESTDIR='$(abspath $(BUILD))/portable' PREFIX=/goodput-$(VERSION) LIBDIR=/unused
	@$(PACKAGING) CC='$(CC)' LIBRARIES='$(LIBRARIES)' PROGRAM_OBJECTS='$(PROGRAM_OBJECTS)' \
	    PDF_OBJECTS='$(PDF_OBJECTS)' PDF_PACKAGES='$(PDF_PACKAGES)' packaging/make-portable
