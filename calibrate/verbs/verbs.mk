# Only adapter/ and machine/ need rdma-core, libpci and hwloc. Without them, absent.c takes their place.
ifeq ($(VERBS),1)
LIBRARIES += -libverbs -lrdmacm -lpci -lhwloc
LIBRARY_SOURCES := $(filter-out calibrate/verbs/absent.c,$(LIBRARY_SOURCES))
else
LIBRARY_SOURCES := $(filter-out calibrate/verbs/adapter/% calibrate/verbs/machine/%,$(LIBRARY_SOURCES))
endif
