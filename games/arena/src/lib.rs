//! The rules of Retick's reference game, a 3D arena brawler.
