# RHEL 8's Pango is too old for PDF reports.
%if 0%{?rhel} == 8
%bcond_with pdf
%else
%bcond_without pdf
%endif
%global _build_id_links none
%global options VERBS=1 PDF=%{with pdf} PREFIX=%{_prefix} LIBDIR=%{_libdir}

Name:           goodput
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Predicts and explains InfiniBand and RoCE throughput
# The source is MIT. The binaries link the GNU Scientific Library.
License:        MIT AND GPL-3.0-or-later
Group:          Applications/Engineering
Source0:        goodput-%{version}.tar.gz

BuildRequires:  gcc make libcsv-devel
BuildRequires:  pkgconfig(gsl) pkgconfig(jansson) pkgconfig(inih) pkgconfig(expat)
BuildRequires:  pkgconfig(libibverbs) pkgconfig(librdmacm) pkgconfig(libpci) pkgconfig(hwloc)
Recommends:     gnuplot
%if %{with pdf}
BuildRequires:  pkgconfig(pangocairo) >= 1.44 pkgconfig(librsvg-2.0) >= 2.46
Recommends:     goodput-pdf
%endif

%description
goodput simulates each packet through memory, PCIe, adapters, cables and
switches, and answers with a range and the bottleneck. It also measures real
nodes, calibrates itself on them, explains a slow link and checks a delivery.

%if %{with pdf}
%package pdf
Summary:        PDF reports for the goodput network simulator
Requires:       goodput%{?_isa} = %{version}-%{release}
Requires:       gnuplot dejavu-sans-fonts

%description pdf
This package lets goodput write reports as PDF as well as HTML. It is separate
so that compute nodes need no graphics libraries.
%endif

%package -n libgoodput1
Summary:        Shared library that simulates InfiniBand and RoCE throughput

%description -n libgoodput1
The library simulates each packet through memory, PCIe, adapters, cables and
switches, and answers with a range and the bottleneck.

%package -n libgoodput-devel
Summary:        Development files for the goodput library
Group:          Development/Libraries
Requires:       libgoodput1%{?_isa} = %{version}-%{release}

%description -n libgoodput-devel
This package holds the headers and the manual page of the goodput library.

%prep
%setup -q

%build
%set_build_flags
%make_build %{options}

%install
%set_build_flags
%make_install %{options}
rm %{buildroot}%{_libdir}/libgoodput.a
# RPM finds the dependencies only of libraries that are executable.
chmod 755 %{buildroot}%{_libdir}/libgoodput.so.%{version}
# RPM does these itself only where the distribution has set it up to.
gzip -9n %{buildroot}%{_mandir}/man?/*
%if ! 0%{?_enable_debug_packages}
strip %{buildroot}%{_bindir}/* %{buildroot}%{_libdir}/*.so.%{version} \
    %{?with_pdf:%{buildroot}%{_prefix}/libexec/goodput/*}
%endif

%check
build/goodput predict --link HDR

%post -n libgoodput1 -p /sbin/ldconfig
%postun -n libgoodput1 -p /sbin/ldconfig

%files
%doc %{_datadir}/doc/goodput
%{_bindir}/goodput
%{_datadir}/goodput
%{_datadir}/bash-completion
%{_mandir}/man1/*
%{_mandir}/man7/*

%if %{with pdf}
%files pdf
%{_prefix}/libexec/goodput
%endif

%files -n libgoodput1
%license LICENSE
%{_libdir}/libgoodput.so.*

%files -n libgoodput-devel
%{_includedir}/goodput
%{_libdir}/libgoodput.so
%{_libdir}/pkgconfig/goodput.pc
%{_mandir}/man3/*

%changelog
