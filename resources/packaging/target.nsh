; Wine without its 32-bit half runs only a 64-bit installer, which not every build of NSIS can make.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif
RequestExecutionLevel user
