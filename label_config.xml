<View/>
