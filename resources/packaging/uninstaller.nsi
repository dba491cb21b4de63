; uninstall-gradient-lab.exe. installer.py gives it UNINSTALLER and ICON.
;
; An uninstaller of NSIS starts a copy of itself and ends at once with status 0, whatever that copy then does. This one
; makes the copy, waits for it, and ends with its status.

!include target.nsh
!include FileFunc.nsh
!include LogicLib.nsh

OutFile "${UNINSTALLER}"
Icon "${ICON}"
SilentInstall silent

Section
  SetErrorLevel 2
  SetOutPath "$TEMP" ; A folder that a program is working in cannot be removed.
  GetTempFileName $0
  ${GetParameters} $1
  ClearErrors
  CopyFiles /SILENT "$EXEDIR\_internal\remove.exe" "$0"
  ExecWait '"$0" $1 _?=$EXEDIR' $2
  ${IfNot} ${Errors}
  ${AndIf} $2 = 0
    SetErrorLevel 0
    Exec '"$0" /S /Last _?=$EXEDIR'
  ${Else}
    Delete "$0"
  ${EndIf}
SectionEnd
