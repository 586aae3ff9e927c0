<?xml version="1.0" encoding="UTF-8"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme>
    <name>Afterimage</name>
    <titleLayout>LIMC</titleLayout>
    <animateIconify>no</animateIconify>
    <keepBorder>no</keepBorder>
    <font place="ActiveWindow"><name>Liberation Sans</name><size>10</size><weight>bold</weight></font>
    <font place="InactiveWindow"><name>Liberation Sans</name><size>10</size><weight>bold</weight></font>
  </theme>
  <desktops><number>1</number></desktops>

  <keyboard>
    <keybind key="C-A-t"><action name="Execute"><command>xterm</command></action></keybind>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="A-Tab"><action name="NextWindow"/></keybind>
    <keybind key="A-S-Tab"><action name="PreviousWindow"/></keybind>
    <keybind key="W-d"><action name="ToggleShowDesktop"/></keybind>
    <keybind key="W-Up"><action name="ToggleMaximize"/></keybind>
  </keyboard>

  <mouse>
    <context name="Client Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Middle" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Right" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Top Bottom Left Right TLCorner TRCorner BLCorner BRCorner">
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    <context name="Iconify"><mousebind button="Left" action="Click"><action name="Iconify"/></mousebind></context>
    <context name="Maximize"><mousebind button="Left" action="Click"><action name="ToggleMaximize"/></mousebind></context>
    <context name="Close"><mousebind button="Left" action="Click"><action name="Close"/></mousebind></context>
  </mouse>

  <applications>
    <application type="normal"><position><x>center</x><y>center</y></position></application>
    <application class="firefox*" role="browser"><maximized>yes</maximized></application>
  </applications>
</openbox_config>
