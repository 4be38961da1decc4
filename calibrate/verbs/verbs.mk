# Only adapter/ needs rdma-core and libpci. Without them, absent.c takes its place.
ifeq ($(VERBS),1)
LIBRARIES += -libverbs -lrdmacm -lpci
LIBRARY_SOURCES := $(filter-out calibrate/verbs/absent.c,$(LIBRARY_SOURCES))
else
LIBRARY_SOURCES := $(filter-out calibrate/verbs/adapter/%,$(LIBRARY_SOURCES))
endif
