---
# Not in the user's home, which other desktops may share.
desktop_folder: /var/lib/muster-desktop
desktop_families:
  Debian:
    server: Xtigervnc
    password_tool: tigervncpasswd
    packages:
      - tigervnc-standalone-server
      - tigervnc-tools
      - xauth
      - dbus-x11
      - xfce4
      - xfce4-terminal
      - adwaita-icon-theme
      - fonts-dejavu-core
  RedHat:
    server: Xvnc
    password_tool: vncpasswd
    packages:
      - tigervnc-server
      - xorg-x11-xauth
      - dbus-x11
      - xfce4-session
      - xfce4-settings
      - xfce4-panel
      - xfce4-terminal
      - xfdesktop
      - xfwm4
      - Thunar
      - adwaita-icon-theme
      - dejavu-sans-fonts
desktop_family: '{{ desktop_families[ansible_facts.os_family] }}'
