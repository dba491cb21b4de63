; The Windows installer. installer.py gives it VERSION, SETUP, FILES, ICON and UNINSTALLER.

!include target.nsh
SetCompressor /SOLID lzma
SetCompressorDictSize 32
ManifestDPIAware true

!include MUI2.nsh
!include FileFunc.nsh
!include WinVer.nsh
!include x64.nsh

!define PROGRAM "$INSTDIR\gradient-lab.exe"
!define UNINSTALL "$INSTDIR\uninstall-gradient-lab.exe"
!define CLASSES "Software\Classes"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\GradientLab"

Name "$(Title)"
OutFile "${SETUP}"
BrandingText "$(Title) ${VERSION}"
Var Scope

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_WELCOMEPAGE_TEXT "$(Welcome)"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(Farewell)"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

!macro Say name english chinese
  LangString ${name} ${LANG_ENGLISH} "${english}"
  LangString ${name} ${LANG_SIMPCHINESE} "${chinese}"
!macroend
!insertmacro Say Title "Gradient Lab" "梯度实验室"
!insertmacro Say Experiment "Gradient Lab experiment" "梯度实验室实验"
!insertmacro Say Welcome \
  "Train a regression on your own table, and watch it learn.$\n$\nIt needs no administrator, and replaces any older version. It will be installed in:$\n$\n$INSTDIR" \
  "用你自己的表格训练回归模型，看着它一步步学习。$\n$\n安装不需要管理员权限，并会替换旧版本。安装位置：$\n$\n$INSTDIR"
!insertmacro Say Farewell \
  "The program will be removed. Your tables, experiments, preferences and lesson progress stay." \
  "即将卸载程序。你的表格、实验、偏好设置和学习进度都会保留。"
!insertmacro Say Running "Gradient Lab is open. Close it, and try again." "梯度实验室正在运行。请先关闭它，再重试。"
!insertmacro Say TooOld "Gradient Lab needs 64-bit Windows 10 or newer." "梯度实验室需要 64 位的 Windows 10 或更新的版本。"
!insertmacro Say Taken "Another program has its files in $INSTDIR." "$INSTDIR 里已有其他程序的文件。"

!insertmacro Say NoFolder "The folder cannot be made. Check its drive, and that you may write there." "无法创建安装文件夹。请检查驱动器是否存在，以及是否有写入权限。"

!macro Refuse message
  MessageBox MB_ICONSTOP "${message}" /SD IDOK
  SetErrorLevel 2
  Quit
!macroend

!macro ReadScope
  SetRegView 64
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 "/AllUsers" $1
  ${IfNot} ${Errors}
    SetShellVarContext all
    StrCpy $Scope "/AllUsers"
  ${EndIf}
!macroend

; A program that is running cannot be opened for writing.
!macro WaitUntilClosed file
  ${DoWhile} ${FileExists} "${file}"
    ClearErrors
    FileOpen $0 "${file}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

; By name, so that whatever a user has saved beside the program stays.
!macro RemoveProgram
  !insertmacro WaitUntilClosed "${PROGRAM}"
  !insertmacro WaitUntilClosed "$INSTDIR\gradient-lab.com"
  RMDir /r "$INSTDIR\_internal"
  RMDir /r "$INSTDIR\licences"
  Delete "${PROGRAM}"
  Delete "$INSTDIR\gradient-lab.com"
  Delete "$DESKTOP\Gradient Lab.lnk"
  Delete "$DESKTOP\梯度实验室.lnk"
  Delete "$SMPROGRAMS\Gradient Lab.lnk"
  Delete "$SMPROGRAMS\梯度实验室.lnk"
!macroend

!macro ForTables action
  !insertmacro ${action} .csv
  !insertmacro ${action} .tsv
  !insertmacro ${action} .txt
  !insertmacro ${action} .xlsx
  !insertmacro ${action} .xlsm
  !insertmacro ${action} .xls
  !insertmacro ${action} .ods
  !insertmacro ${action} .sav
  !insertmacro ${action} .dta
  !insertmacro ${action} .arff
!macroend

!macro Offer suffix
  WriteRegStr SHCTX "${CLASSES}\${suffix}\OpenWithProgids" "GradientLab.Table" ""
!macroend

!macro Withdraw suffix
  DeleteRegValue SHCTX "${CLASSES}\${suffix}\OpenWithProgids" "GradientLab.Table"
  DeleteRegKey /ifnosubkeys /ifnovalues SHCTX "${CLASSES}\${suffix}\OpenWithProgids"
  DeleteRegKey /ifnosubkeys /ifnovalues SHCTX "${CLASSES}\${suffix}"
!macroend

!macro Register kind
  WriteRegStr SHCTX "${CLASSES}\${kind}\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr SHCTX "${CLASSES}\${kind}\shell\open" "FriendlyAppName" "$(Title)"
  WriteRegStr SHCTX "${CLASSES}\${kind}\shell\open\command" "" '"${PROGRAM}" "%1"'
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIf} ${IsNativeIA32}
    !insertmacro Refuse "$(TooOld)"
  ${EndIf}
  !insertmacro ReadScope
  ${If} $INSTDIR == ""
    ; NSIS drops a /D that it cannot use, and hides it from $CMDLINE.
    System::Call "kernel32::GetCommandLineW() w .r0"
    ClearErrors
    ${GetOptionsS} $0 "/D=" $1
    ${IfNot} ${Errors}
      !insertmacro Refuse "$(NoFolder)"
    ${EndIf}
    ReadRegStr $INSTDIR SHCTX "${ENTRY}" InstallLocation
  ${EndIf}
  ${If} $INSTDIR != ""
  ${ElseIf} $Scope == ""
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\Gradient Lab"
  ${Else}
    StrCpy $INSTDIR "$PROGRAMFILES64\Gradient Lab"
  ${EndIf}
FunctionEnd

; Settings lists one copy, so an earlier one in another folder could never be uninstalled.
Function RemoveTheCopyElsewhere
  Push $INSTDIR
  ReadRegStr $INSTDIR SHCTX "${ENTRY}" InstallLocation
  ${If} $INSTDIR != ""
  ${AndIf} ${FileExists} "${UNINSTALL}"
    !insertmacro RemoveProgram
    Delete "${UNINSTALL}"
    RMDir "$INSTDIR"
  ${EndIf}
  Pop $INSTDIR
FunctionEnd

Section
  ${If} ${FileExists} "$INSTDIR\_internal"
  ${OrIf} ${FileExists} "$INSTDIR\licences"
    ${IfNot} ${FileExists} "${UNINSTALL}"
      !insertmacro Refuse "$(Taken)"
    ${EndIf}
  ${EndIf}
  ClearErrors
  CreateDirectory "$INSTDIR"
  FileOpen $0 "$INSTDIR\gradient-lab.tmp" w
  ${If} ${Errors}
    !insertmacro Refuse "$(NoFolder)"
  ${EndIf}
  FileClose $0
  Delete "$INSTDIR\gradient-lab.tmp"
  !insertmacro RemoveProgram
  Call RemoveTheCopyElsewhere

  SetOutPath "$INSTDIR"
  File "/oname=${UNINSTALL}" "${UNINSTALLER}"
  CreateDirectory "$INSTDIR\_internal"
  WriteUninstaller "$INSTDIR\_internal\remove.exe"
  File /r "${FILES}"

  SetOutPath "$DOCUMENTS" ; The icons start there.
  CreateShortcut "$SMPROGRAMS\$(Title).lnk" "${PROGRAM}"
  CreateShortcut "$DESKTOP\$(Title).lnk" "${PROGRAM}"
  !insertmacro Register GradientLab.Experiment
  !insertmacro Register GradientLab.Table
  WriteRegStr SHCTX "${CLASSES}\GradientLab.Experiment" "" "$(Experiment)"
  WriteRegStr SHCTX "${CLASSES}\.gradlab" "" GradientLab.Experiment
  !insertmacro ForTables Offer

  WriteRegStr SHCTX "${ENTRY}" DisplayName "$(Title)"
  WriteRegStr SHCTX "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${ENTRY}" DisplayIcon "${PROGRAM},0"
  WriteRegStr SHCTX "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr SHCTX "${ENTRY}" UninstallString '"${UNINSTALL}" $Scope'
  WriteRegStr SHCTX "${ENTRY}" QuietUninstallString '"${UNINSTALL}" /S $Scope'
  WriteRegDWORD SHCTX "${ENTRY}" NoModify 1
  WriteRegDWORD SHCTX "${ENTRY}" NoRepair 1
  ${RefreshShellIcons}
SectionEnd

; uninstaller.nsi starts this twice: to remove the program, and then with /Last to remove that file itself.
Function un.onInit
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 "/Last" $1
  ${IfNot} ${Errors}
    ${For} $0 1 100
      Delete "${UNINSTALL}"
      ${IfNotThen} ${FileExists} "${UNINSTALL}" ${|} ${Break} ${|}
      Sleep 100
    ${Next}
    RMDir "$INSTDIR"
    Quit
  ${EndIf}
  !insertmacro ReadScope
FunctionEnd

Section Uninstall
  !insertmacro RemoveProgram
  DeleteRegKey SHCTX "${CLASSES}\GradientLab.Experiment"
  DeleteRegKey SHCTX "${CLASSES}\GradientLab.Table"
  ReadRegStr $0 SHCTX "${CLASSES}\.gradlab" ""
  ${If} $0 == GradientLab.Experiment
    DeleteRegKey SHCTX "${CLASSES}\.gradlab"
  ${EndIf}
  !insertmacro ForTables Withdraw
  DeleteRegKey SHCTX "${ENTRY}"
  ${RefreshShellIcons}

  SetShellVarContext current
  RMDir /r "$LOCALAPPDATA\gradient-lab\matplotlib"
  Delete "$LOCALAPPDATA\gradient-lab\gradient-lab.log*"
  RMDir "$LOCALAPPDATA\gradient-lab\unsaved" ; Only if it is empty.
  RMDir "$LOCALAPPDATA\gradient-lab"
SectionEnd
