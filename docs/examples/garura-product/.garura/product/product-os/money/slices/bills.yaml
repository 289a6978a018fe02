id: bills
outcome: Friends settle a shared bill to the cent.
