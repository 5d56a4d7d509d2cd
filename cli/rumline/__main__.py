from rumline.main import main

main()
