; Installs for one user, so it needs no administrator. setup_program.py defines APP, ICON, VERSION and SETUP.
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor lzma
Name "MedReview"
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Programs\MedReview"

!include MUI2.nsh
!include LogicLib.nsh

!define CLASSES "Software\Classes"
!define KIND "MedReview.Project"
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\MedReview"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs MedReview ${VERSION} for you alone, and needs no administrator.$\r$\n$\r$\n\
    If you have an earlier version, this replaces it. Your projects, packets and settings stay as they are.$\r$\n$\r$\n\
    MedReview is a research tool, not a medical device."
!define MUI_FINISHPAGE_TEXT "MedReview is in your Start menu. To open a packet or a project, double-click it."
!define MUI_FINISHPAGE_RUN "$INSTDIR\MedReview.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your projects, packets, backups and settings stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a program that is running.
!macro RequireClosed program
    ${DoWhile} ${FileExists} "$INSTDIR\${program}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL "MedReview is open. Close it, then choose Retry." /SD IDCANCEL IDRETRY +2
        Abort "Nothing was changed, because MedReview is open."
    ${Loop}
!macroend

; By name, so that a file that somebody saved beside the program stays.
!macro RemoveProgram
    !insertmacro RequireClosed MedReview.exe
    !insertmacro RequireClosed medreview-cli.exe
    RMDir /r "$INSTDIR\_internal"
    Delete "$INSTDIR\MedReview.exe"
    Delete "$INSTDIR\medreview-cli.exe"
    Delete "$INSTDIR\icon.png"
    Delete "$INSTDIR\LICENSE"
    Delete "$INSTDIR\THIRD_PARTY.md"
    Delete "$INSTDIR\Uninstall.exe"
!macroend

!macro ForEachEnding action
    !insertmacro ${action} .medreview
    !insertmacro ${action} .medpacket
    !insertmacro ${action} .medreply
!macroend

!macro Tie ending
    WriteRegStr HKCU "${CLASSES}\${ending}" "" "${KIND}"
!macroend

!macro Untie ending
    DeleteRegKey HKCU "${CLASSES}\${ending}"
!macroend

; Without this, Explorer learns of the file types only at the next sign-in.
!macro TellExplorer
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0x1000, p 0, p 0)"
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${APP}\*"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    SetOutPath "$DOCUMENTS" ; The shortcut starts there.
    CreateShortcut "$SMPROGRAMS\MedReview.lnk" "$INSTDIR\MedReview.exe"

    !insertmacro ForEachEnding Tie
    WriteRegStr HKCU "${CLASSES}\${KIND}" "" "MedReview project"
    WriteRegStr HKCU "${CLASSES}\${KIND}\DefaultIcon" "" "$INSTDIR\MedReview.exe,0"
    WriteRegStr HKCU "${CLASSES}\${KIND}\shell\open\command" "" '"$INSTDIR\MedReview.exe" "%1"'
    !insertmacro TellExplorer

    WriteRegStr HKCU "${LISTED}" DisplayName "MedReview"
    WriteRegStr HKCU "${LISTED}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTED}" DisplayIcon "$INSTDIR\MedReview.exe"
    WriteRegStr HKCU "${LISTED}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegDWORD HKCU "${LISTED}" NoModify 1
    WriteRegDWORD HKCU "${LISTED}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\MedReview.lnk"
    !insertmacro ForEachEnding Untie
    DeleteRegKey HKCU "${CLASSES}\${KIND}"
    DeleteRegKey HKCU "${LISTED}"
    !insertmacro TellExplorer
SectionEnd
